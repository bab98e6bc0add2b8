from genepipe.filters.cli import main

raise SystemExit(main())
