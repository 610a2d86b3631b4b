from semcont.cli import main

raise SystemExit(main())
