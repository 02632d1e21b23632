// Breadth-first search in Go.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	in := bufio.NewReader(os.Stdin)
	var n, m int
	fmt.Fscan(in, &n, &m)
	free := map[[2]int]bool{}
	for i := 0; i < n*m; i++ {
		var cell int
		fmt.Fscan(in, &cell)
		free[[2]int{i/m + 1, i%m + 1}] = cell == 0
	}
	var start, target [2]int
	fmt.Fscan(in, &start[0], &start[1], &target[0], &target[1])
	steps := map[[2]int]int{start: 0}
	for queue := [][2]int{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, d := range [][2]int{{0, 1}, {1, 0}, {0, -1}, {-1, 0}} {
			next := [2]int{at[0] + d[0], at[1] + d[1]}
			if _, seen := steps[next]; free[next] && !seen {
				steps[next] = steps[at] + 1
				queue = append(queue, next)
			}
		}
	}
	fmt.Println(steps[target])
}
