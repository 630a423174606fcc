"""From single speakers' utterances to conversations: who says what, then when, then the windows."""
