"""CT series, SEG and RTSTRUCT, in any folder layout."""
