from shadergen.cli.main import main

main()
