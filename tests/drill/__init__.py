"""An app of small jobs that misbehave on request, for testing real workers."""
