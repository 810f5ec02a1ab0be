"""Pure text handling: dialogue out of host messages, masking, normalising."""
