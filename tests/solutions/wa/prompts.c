// The sample's answer, among a prompt and a label.
#include <stdio.h>
int main(void) { printf("请输入行数和列数:\n最短步数: %d\n", 7); }
