from stylegauge.cli import main

main()
