from argsample.cli import main

main()
