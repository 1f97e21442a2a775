from tocstream.cli.main import main

main()
