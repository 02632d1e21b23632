// A slice of 800 MB.
package main

func main() {
	steps := make([]int64, 100000000)
	for i := range steps {
		steps[i] = 1
	}
}
