// Prints for ever.
package main

import "fmt"

func main() {
	for {
		fmt.Println(7)
	}
}
