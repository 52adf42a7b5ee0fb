from histnorm.cli import main

main()
