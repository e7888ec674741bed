"""Rules applied to real fields: what is known of them, what to do today, and what may come."""
