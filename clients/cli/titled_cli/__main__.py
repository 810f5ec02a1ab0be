import sys

from titled_cli.main import main

sys.exit(main())
