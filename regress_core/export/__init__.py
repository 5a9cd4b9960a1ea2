"""What leaves the product: links, reports, scripts, downloads and shared tables."""
