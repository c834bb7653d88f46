"""The papers' evaluation: what needs torch, or serves researchers alone."""
