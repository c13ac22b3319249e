from stylegauge.cli.main import main

main()
