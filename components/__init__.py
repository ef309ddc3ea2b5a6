"""What pages, embeds and reports share."""
