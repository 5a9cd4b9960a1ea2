"""Tables that need no upload: the samples, and made-up data for lessons."""
