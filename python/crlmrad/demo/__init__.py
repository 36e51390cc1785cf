"""A small synthetic study: liver phantoms in DICOM, with outcomes that follow a planted texture."""

from crlmrad.demo.folder import write_demo

__all__ = ["write_demo"]
