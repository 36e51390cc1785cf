import sys

from crlmrad.cli import main

sys.exit(main())
