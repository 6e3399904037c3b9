"""From scored mentions to whole queries: branches, their assembly, and what each query yields."""
