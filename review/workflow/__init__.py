"""Members, queues, drafts, submission and verdicts."""
