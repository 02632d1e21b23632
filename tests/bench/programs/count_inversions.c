// Counts the inversions of an array: in quadratic time with -DQUADRATIC, otherwise by merge sort.
#include <stdio.h>
#include <string.h>

static int n, a[200000], merged[200000];

static long long count_inversions(int start, int end) {
    long long count = 0;
#ifdef QUADRATIC
    for (int i = start; i < end; i++)
        for (int j = start; j < i; j++) count += a[j] > a[i];
#else
    if (end - start < 2) return 0;
    int middle = (start + end) / 2;
    count = count_inversions(start, middle) + count_inversions(middle, end);
    for (int i = start, j = middle, k = start; k < end; k++) {
        if (j == end || (i < middle && a[i] <= a[j])) merged[k] = a[i++];
        else merged[k] = a[j++], count += middle - i;
    }
    memcpy(a + start, merged + start, (end - start) * sizeof *a);
#endif
    return count;
}

int main(void) {
    if (scanf("%d", &n) != 1) return 1;
    for (int i = 0; i < n; i++)
        if (scanf("%d", &a[i]) != 1) return 1;
    printf("%lld\n", count_inversions(0, n));
}
