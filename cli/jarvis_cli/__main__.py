from jarvis_cli.entry import main

main()
