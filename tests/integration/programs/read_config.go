// Usage: read_config HOST KEY
// Prints a setting of ~/.ssh/config, as the library that most Go programs use reads it.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/kevinburke/ssh_config"
)

func main() {
	value, err := ssh_config.GetStrict(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(value)
}
