"""Whether a fit can be trusted: influence, checks of its assumptions, and a cross-check."""
