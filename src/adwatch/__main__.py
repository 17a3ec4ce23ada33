from adwatch.stream.cli import main

main()
