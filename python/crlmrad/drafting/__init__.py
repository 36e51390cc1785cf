"""A first study file, drafted from the data for the user to correct."""

from crlmrad.drafting.study_text import draft_study

__all__ = ["draft_study"]
