from jurisner.cli.main import main

main()
