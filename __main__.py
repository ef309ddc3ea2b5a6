from epihorizon.cli import main

main()
