"""What only makes cases and recordings. It holds working searches, so no handout has it."""
