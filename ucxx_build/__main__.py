from ucxx_build.tasks.program import main

main()
