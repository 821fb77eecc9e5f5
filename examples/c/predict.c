/* Prints a line for each target of a model: its mean, its variance, and the gradient of its mean.
 *   predict MODEL INPUT... */
#include <shardgp/shardgp.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
  if (status == SHARDGP_OK) return;
  fprintf(stderr, "%s\n", shardgp_last_error());
  exit(status);
}

int main(int argc, char** argv) {
  if (argc < 3) {
    fputs("Usage: predict MODEL INPUT...\n", stderr);
    return SHARDGP_BAD_ARGUMENT;
  }
  shardgp_model* model = NULL;
  check(shardgp_load(argv[1], &model));

  const int columns = argc - 2;
  double x[columns];
  double gradient[columns];
  for (int k = 0; k < columns; ++k) x[k] = strtod(argv[2 + k], NULL);
  for (int target = 0; target < shardgp_target_count(model); ++target) {
    double mean = 0;
    double variance = 0;
    check(shardgp_predict(model, target, 1, columns, x, &mean, &variance));
    check(shardgp_gradients(model, target, 1, columns, x, gradient, NULL));
    printf("%s %.17g %.17g", shardgp_target_name(model, target), mean, variance);
    for (int k = 0; k < shardgp_input_count(model); ++k) printf(" %.17g", gradient[k]);
    puts("");
  }
  shardgp_free(model);
  return 0;
}
