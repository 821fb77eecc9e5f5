/* Predicting from a trained model in C, or in any language that can call C. It needs no MPI.
 *
 * A function that can fail returns 0 or one of the codes below, and never ends the program. Any
 * number of threads may call any function at once, except that none may use a model while another
 * frees it. Inputs, targets, levels and classes are counted from 0.
 */
#ifndef SHARDGP_SHARDGP_H
#define SHARDGP_SHARDGP_H

#include <stdint.h> /* NOLINT(modernize-deprecated-headers): this is C */

#ifdef __cplusplus
extern "C" {
#endif

/* These are also the exit codes of the shardgp command. */
enum {
  SHARDGP_OK = 0,
  SHARDGP_BAD_ARGUMENT = 64, /* a null pointer, no such target, or a call that does not suit it */
  SHARDGP_BAD_DATA = 65,     /* the wrong number of inputs, a bad value, or a damaged model */
  SHARDGP_NO_FILE = 66,      /* a model that is not there or cannot be opened */
  SHARDGP_FAILED = 70        /* anything else, such as a lack of memory */
};

typedef struct shardgp_model shardgp_model; /* NOLINT(modernize-use-using): this is C */

/* Returns why the latest call that failed on this thread did so. The text lasts until the next. */
const char* shardgp_last_error(void);

/* Loads a run's folder, a model file or a checkpoint. If that fails, *model is set to null. */
int shardgp_load(const char* path, shardgp_model** model);
/* Frees a model, which may be null. */
void shardgp_free(shardgp_model* model);

/* These describe a model. A count is 0, and a name is null, for anything that does not exist. The
 * names last until the model is freed. Only a categorical input has levels, and only a classifier
 * has classes. */
int shardgp_input_count(const shardgp_model* model);
int shardgp_target_count(const shardgp_model* model);
int shardgp_level_count(const shardgp_model* model, int input);
int shardgp_class_count(const shardgp_model* model, int target);
const char* shardgp_input_name(const shardgp_model* model, int input);
const char* shardgp_target_name(const shardgp_model* model, int target);
const char* shardgp_level_name(const shardgp_model* model, int input, int level);
const char* shardgp_class_name(const shardgp_model* model, int target, int position);

/* In the functions below, x holds `rows` points one after another, each of `columns` numbers. Those
 * are the model's inputs in order: a category as the position of its level, and a date in seconds
 * since 1970-01-01 00:00 UTC. The offset may follow, and after it the known noise, if the model was
 * trained with them. A result that is not wanted may be null. */

/* Writes the mean and the variance of a new observation, noise included, for each row. */
int shardgp_predict(const shardgp_model* model, int target, int64_t rows, int columns,
                    const double* x, double* mean, double* variance);

/* Writes those of the latent function: without noise, and before any link or transform. */
int shardgp_predict_latent(const shardgp_model* model, int target, int64_t rows, int columns,
                           const double* x, double* mean, double* variance);

/* Writes the derivatives of what shardgp_predict gives. For each row there is one for each input.
 */
int shardgp_gradients(const shardgp_model* model, int target, int64_t rows, int columns,
                      const double* x, double* of_mean, double* of_variance);

/* For a classifier: writes the probability of each class, for each row. */
int shardgp_probabilities(const shardgp_model* model, int target, int64_t rows, int columns,
                          const double* x, double* probabilities);

#ifdef __cplusplus
}
#endif

#endif
