/* Breadth-first search. A border of wall cells around the maze makes bounds checks unnecessary. */
#include <stdio.h>

#define MAX_SIDE 50
#define NO_PATH ""
#define WIDTH (MAX_SIDE + 2)

static char is_open[WIDTH * WIDTH];
static int distances[WIDTH * WIDTH];
static int queue[WIDTH * WIDTH];

static int read_number(void) {
    int number = 0;
    return scanf("%d", &number) == 1 ? number : 0;
}

static int read_cell(void) {
    int row = read_number();
    return row * WIDTH + read_number();
}

int main(void) {
    const int neighbor_offsets[] = {1, WIDTH, -1, -WIDTH};
    int row_count = read_number();
    int column_count = read_number();
    for (int row = 1; row <= row_count; row++)
        for (int column = 1; column <= column_count; column++)
            is_open[row * WIDTH + column] = read_number() == 0;
    int start = read_cell();
    int target = read_cell();

    int tail = 0;
    queue[tail++] = start;
    is_open[start] = 0;
    for (int head = 0; head < tail; head++) {
        int cell = queue[head];
        if (cell == target) {
            printf("%d\n", distances[cell]);
            return 0;
        }
        for (int direction = 0; direction < 4; direction++) {
            int neighbor = cell + neighbor_offsets[direction];
            if (is_open[neighbor]) {
                is_open[neighbor] = 0;
                distances[neighbor] = distances[cell] + 1;
                queue[tail++] = neighbor;
            }
        }
    }
    puts(NO_PATH);
    return 0;
}
