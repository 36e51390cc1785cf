"""Cached, parallel work. It knows no radiomics."""
