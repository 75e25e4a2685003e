from keywright.cli.main import main

main()
