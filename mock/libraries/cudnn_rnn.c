/* cuDNN's recurrent networks. Their weights are one block, with every matrix first and then every bias. */
#include "mock/libraries/cudnn.h"

#define RESERVE_HEADER_BYTES 256

enum cell {
    CELL_LSTM = 2,
    CELL_GRU = 3,
};

enum bias {
    BIAS_ON_INPUT = 1,
    BIAS_ON_BOTH = 2,
    BIAS_ON_STATE = 3,
};

struct network {
    int gates, directions, layers, type;
    enum bias bias;
    bool skips_input; // The first layer has no matrices for it.
    int input, hidden, output;
};

struct sequences {
    size_t steps; // of all of them together
};

struct shape {
    int rows, columns;
};

EXPORT long cudnnCreateRNNDescriptor(struct network **network)
{
    return status_of(give_sized_handle((void *)network, sizeof **network));
}

EXPORT long cudnnCreateRNNDataDescriptor(struct sequences **sequences)
{
    return status_of(give_sized_handle((void *)sequences, sizeof **sequences));
}

EXPORT long cudnnSetRNNDescriptor_v8(struct network *network, int algorithm, enum cell cell, enum bias bias,
                                     int is_bidirectional, int skips_input, int type, int precision, int math,
                                     int input, int hidden, int projection, int layers)
{
    if (!network || input < 1 || hidden < 1 || layers < 1)
        return stand_in.invalid;
    *network = (struct network){
        .gates = cell == CELL_LSTM  ? 4
                 : cell == CELL_GRU ? 3
                                    : 1,
        .directions = is_bidirectional ? 2 : 1,
        .layers = layers,
        .type = type,
        .bias = bias,
        .skips_input = skips_input,
        .input = input,
        .hidden = hidden,
        .output = projection > 0 ? projection : hidden,
    };
    return 0;
}

EXPORT long cudnnSetRNNDataDescriptor(struct sequences *sequences, int type, int layout, int longest,
                                      int count, int width, const int *lengths)
{
    if (!sequences || !lengths)
        return stand_in.invalid;
    sequences->steps = 0;
    for (int sequence = 0; sequence < count; sequence++)
        sequences->steps += lengths[sequence];
    return 0;
}

/** A layer, in one direction, has a part for each gate's input, then for each one's state, then a projection.
 */
static struct shape shape_of(const struct network *network, bool is_bias, int layer, int part)
{
    bool on_input = part < network->gates, is_first = layer < network->directions;
    if (part == 2 * network->gates)
        return (struct shape){network->output,
                              is_bias || network->output == network->hidden ? 0 : network->hidden};
    if (is_bias)
        return (struct shape){network->hidden,
                              network->bias == BIAS_ON_BOTH ||
                                  network->bias == (on_input ? BIAS_ON_INPUT : BIAS_ON_STATE)};
    if (on_input && is_first)
        return (struct shape){network->hidden, network->skips_input ? 0 : network->input};
    return (struct shape){network->hidden, network->output * (on_input ? network->directions : 1)};
}

/** The bytes before a part. That of the layer after the last is the end of the matrices, or of the biases. */
static size_t offset_of(const struct network *network, bool is_bias, int layer, int part)
{
    int parts = 2 * network->gates + 1, matrices = network->layers * network->directions * parts;
    size_t count = 0;
    for (int index = 0; index < is_bias * matrices + layer * parts + part; index++) {
        int place = index < matrices ? index : index - matrices;
        struct shape shape = shape_of(network, index >= matrices, place / parts, place % parts);
        count += (size_t)shape.rows * shape.columns;
    }
    return count * element_size(network->type);
}

EXPORT long cudnnGetRNNWeightSpaceSize(void *handle, const struct network *network, size_t *size)
{
    return status_of(network &&
                     give_size(size, offset_of(network, true, network->layers * network->directions, 0)));
}

static void describe(const struct network *network, bool is_bias, int layer, int part, char *weights,
                     struct tensor *tensor, void **address)
{
    struct shape shape = shape_of(network, is_bias, layer, part);
    give_pointer((void *)address, shape.columns ? weights + offset_of(network, is_bias, layer, part) : NULL);
    if (shape.columns)
        cudnnSetTensorNdDescriptor(tensor, network->type, 3, (int[]){1, shape.rows, shape.columns}, NULL);
    else if (tensor)
        tensor->rank = 0;
}

EXPORT long cudnnGetRNNWeightParams(void *handle, const struct network *network, int layer, size_t size,
                                    char *weights, int part, struct tensor *matrix, void **matrix_address,
                                    struct tensor *bias, void **bias_address)
{
    if (!network || layer < 0 || layer >= network->layers * network->directions || part < 0 ||
        part > 2 * network->gates)
        return stand_in.invalid;
    describe(network, false, layer, part, weights, matrix, matrix_address);
    describe(network, true, layer, part, weights, bias, bias_address);
    return 0;
}

/** The reserve is as cuDNN 9 gave it on an H100, for each kind of cell. The workspace follows no simple rule.
 */
EXPORT long cudnnGetRNNTempSpaceSizes(void *handle, const struct network *network, int is_training,
                                      const struct sequences *sequences, size_t *workspace, size_t *reserve)
{
    if (!network || !sequences)
        return stand_in.invalid;
    size_t values_a_layer = network->gates == 4 ? 6 : network->gates == 3 ? 7 : 2;
    size_t values =
        sequences->steps * network->directions * network->hidden * (values_a_layer * network->layers - 1);
    give_size(reserve, is_training ? values * element_size(network->type) + RESERVE_HEADER_BYTES : 0);
    return status_of(give_size(workspace, 0));
}
