from camfrn_ros.cli import main

main()
