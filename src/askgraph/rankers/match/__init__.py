"""The `match` ranker: late interaction between a question's words and relations."""
