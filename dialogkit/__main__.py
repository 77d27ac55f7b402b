from dialogkit.cli.main import main

main()
