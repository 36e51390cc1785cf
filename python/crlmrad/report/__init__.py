"""The manuscript and the review gallery, rendered from the results."""
