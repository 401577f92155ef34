#include "analyzer/stacks/libraries.h"

#include "analyzer/base/scoped.h"

#define ANY(...) ((const char *const[]){__VA_ARGS__, NULL})

// PyTorch is shipped with its dynamic symbols alone. The entry of each operator is among them.
#define ATEN(pattern) "at::_ops::" pattern "::*"
#define THRUST(pattern) "thrust*::" pattern

// clang-format off
static const struct sizing torch_sizings[] = {
    {"indexing by a mask",       {ATEN("nonzero"), ATEN("index_Tensor*")}},
    {"assigning through a mask", {ATEN("nonzero"), ATEN("*index_put*")}},
    {"masked_select",            {ATEN("masked_select")}},
    {"to_sparse",                {ATEN("*to_sparse*")}},
    {"coalesce",                 {ATEN("_coalesce")}},
    {"nonzero",                  {ATEN("nonzero")}},
    {"nonzero",                  {ATEN("nonzero_out")}},
    {"unique",                   {ATEN("*unique*")}},
    {"bincount",                 {ATEN("bincount")}},
    {"repeat_interleave",        {ATEN("repeat_interleave_*Tensor")}},
    {"one_hot",                  {ATEN("one_hot")}},
    {"nms",                      {"vision::ops::*nms*"}},
    {0},
};

static const struct sizing thrust_sizings[] = {
    {"thrust::remove",            {THRUST("remove*")}},
    {"thrust::unique",            {THRUST("unique*")}},
    {"thrust::copy_if",           {THRUST("*copy_if")}},
    {"thrust::reduce_by_key",     {THRUST("reduce_by_key*")}},
    {"thrust::partition",         {THRUST("*partition*")}},
    {"a set operation of Thrust", {THRUST("set_operations")}},
    {0},
};

const struct telltale torch_telltales[] = {
    {SIGN_FORWARD,   "torch/nn/modules/module.py",  ANY("_call_impl")},
    {SIGN_FORWARD,   "torch/utils/checkpoint.py",   ANY("*")},
    {SIGN_BACKWARD,  NULL,                          ANY("torch::autograd::Engine::*")},
    {SIGN_BACKWARD,  "torch/autograd/graph.py",     ANY("_engine_run_backward")},
    {SIGN_BACKWARD,  "torch/autograd/__init__.py",  ANY("backward", "grad")},
    {SIGN_UPDATE,    "torch/optim/optimizer.py",    ANY("wrapper")},
    {SIGN_OPERATOR,  NULL,                          ANY("at::_ops::*::call")},
    {SIGN_NODE,      NULL,                          ANY("torch::autograd::*Backward*::apply",
                                                        "torch::autograd::AccumulateGrad::apply",
                                                        "torch::autograd::CopySlices::apply",
                                                        "torch::autograd::PyNode::apply")},
    {SIGN_WORKSPACE, NULL,                          ANY("at::cuda::getCurrentCUDABlas*Handle", "at::cuda::get*Workspace")},
    {SIGN_BUCKET,    NULL,                          ANY("c10d::Reducer::initialize_buckets")},
    {SIGN_WEIGHTS,   "torch/nn/modules/module.py",  ANY("_apply")},
    {SIGN_WEIGHTS,   "torch/distributed/",          ANY("alloc_storage", "_alloc_storage")},
    {SIGN_BUILD,     "torch/nn/modules/",           ANY("__init__")},
    {SIGN_BUILD,     "/modeling_utils.py",          ANY("from_pretrained")},
    {SIGN_STATE,     "torch/optim/",                ANY("load_state_dict", "_init_group")},
    {SIGN_FEED,      NULL,                          ANY(ATEN("_to_copy"), ATEN("rand*"), "aten::_to_copy", "aten::rand*")},
    {SIGN_KEEP,      "transformers/cache_utils.py", ANY("update")},
    {SIGN_PREPARE,   "torch/cuda/graphs.py",        ANY("__enter__")},
    {SIGN_PREPARE,   "torch/_dynamo/convert_frame", ANY("_compile")},
    {SIGN_UNSAVE,    NULL,                          ANY("torch::autograd::deleteNode", "torch::autograd::SavedVariable::*")},
    {SIGN_MODULE,    "torch/nn/modules/module.py",  ANY("_call_impl")},
    {SIGN_REDO,      "torch/utils/checkpoint.py",   ANY("*")},
    {SIGN_SWITCH,    "/modeling_layers.py",         ANY("__call__")},
    {SIGN_CAST,      NULL,                          ANY(ATEN("_to_copy"), "aten::_to_copy")},
    {SIGN_UNFUSED,   "torch/optim/",                ANY("_*_tensor_adam", "_*_tensor_adamw", "_*_tensor_sgd")},
    {0},
};

const patterns torch_overloads = ANY(
    "_out", "_out_", "_grad_input", "_input", "_output", "_output_mask", "_int", "_float", "_self", "_other", "_dim",
    "_dims", "_dim_max", "_dim_min", "_dim_values", "_dimname", "_with_names", "_names", "_dtype", "_dtype_layout",
    "_device", "_memory_format", "_vec", "_generator", "_low", "_start", "_start_step", "_correction", "_padding",
    "_padding_idx", "_data", "_using_ints", "_src", "_value", "_two", "_stable", "_no_stats", "_indexing", "_p",
    "_center", "_periodic", "_decimals", "_tensor_lr", "_x_scalar", "_n_scalar", "_self_scalar", "_other_scalar");

const patterns torch_whole_names = ANY(
    "*_backward_data", "*_backward_input", "*_grid_generator", "*_with_dims", "*_polynomial_p", "*_batch_dim",
    "take_along_dim", "unique_dim", "norm_except_dim");

const patterns model_calls = ANY("__call__", "call", "forward");

static const struct library_pool cupy_pool = {
    "cupy.allocate",
    .limit = "set_limit() on its memory pool, or CUPY_GPU_MEMORY_LIMIT, which is in bytes or percent",
    .async_allocator = "cupy.cuda.set_allocator(cupy.cuda.MemoryAsyncPool().malloc)",
    .leave_room = "Call cupy.get_default_memory_pool().free_all_blocks() before this request.",
    .need_less = "Work in chunks or in place (out=), use a smaller dtype, or delete arrays sooner.",
};

static const struct library_pool jax_pool = {
    "jax.allocate", .is_arena = true, .has_workers = true, .names_runs = true,
    .limit = "XLA_PYTHON_CLIENT_MEM_FRACTION, which is 0.75 unless it is set",
    .on_demand = "XLA_PYTHON_CLIENT_PREALLOCATE=false",
    .async_allocator = "XLA_PYTHON_CLIENT_ALLOCATOR=cuda_async XLA_PYTHON_CLIENT_PREALLOCATE=false",
    .leave_room = "Have JAX take less: XLA_PYTHON_CLIENT_PREALLOCATE=false, or a lower XLA_PYTHON_CLIENT_MEM_FRACTION.",
    .need_less = "Use a smaller batch, donate buffers (donate_argnums), or recompute with jax.checkpoint.",
};

static const struct library_pool tensorflow_pool = {
    "tensorflow.allocate", .is_arena = true, .has_workers = true,
    .left_free = UINT64_C(1600) << 20,
    .limit = "a logical device's memory_limit, or per_process_gpu_memory_fraction",
    .on_demand = "TF_FORCE_GPU_ALLOW_GROWTH=true",
    .async_allocator = "TF_GPU_ALLOCATOR=cuda_malloc_async",
    .leave_room = "Have TensorFlow take less: TF_FORCE_GPU_ALLOW_GROWTH=true, or a logical device's memory_limit.",
    .need_less = "Use a smaller batch or mixed precision, or recompute with tf.recompute_grad.",
};

const struct library libraries[] = {
    // RCCL's functions have NCCL's names.
    {"RCCL",      INTEREST_INSTALLED, .modules = ANY("librccl*")},
    {"NCCL",      INTEREST_INSTALLED, .modules = ANY("libnccl*"),     .functions = ANY("nccl[A-Z]*"),
     .ranges = ANY("nccl[A-Z]*")},
    {"NVSHMEM",   INTEREST_INSTALLED, .modules = ANY("*nvshmem*"),    .functions = ANY("nvshmem*"),
     .lenders = ANY("*nvshmem*")},
    {"cuBLAS",    INTEREST_INSTALLED, .modules = ANY("libcublas*"),   .functions = ANY("cublas[A-Z]*")},
    {"cuDNN",     INTEREST_INSTALLED, .modules = ANY("libcudnn*"),    .functions = ANY("cudnn[A-Z:]*")},
    {"cuFFT",     INTEREST_INSTALLED, .modules = ANY("libcufft*"),    .functions = ANY("cufft[A-Z]*")},
    {"cuRAND",    INTEREST_INSTALLED, .modules = ANY("libcurand*"),   .functions = ANY("curand[A-Z]*")},
    {"cuSOLVER",  INTEREST_INSTALLED, .modules = ANY("libcusolver*"), .functions = ANY("cusolver[A-Z]*")},
    {"cuSPARSE",  INTEREST_INSTALLED, .modules = ANY("libcusparse*"), .functions = ANY("cusparse[A-Z]*")},
    {"TensorRT",  INTEREST_INSTALLED, .modules = ANY("libnvinfer*"), .runs_models = true},
    {"rocBLAS",   INTEREST_INSTALLED, .modules = ANY("librocblas*"),  .functions = ANY("rocblas_*")},
    {"hipBLASLt", INTEREST_INSTALLED, .modules = ANY("libhipblaslt*")},
    {"rocFFT",    INTEREST_INSTALLED, .modules = ANY("librocfft*")},
    {"MIOpen",    INTEREST_INSTALLED, .modules = ANY("libMIOpen*")},
    {"UCX",       INTEREST_INSTALLED, .modules = ANY("libuc[pst][._]*")},
    {"MPI",       INTEREST_INSTALLED, .modules = ANY("libmpi[._c]*")},

    {"RMM", INTEREST_INSTALLED, .modules = ANY("librmm*"), .functions = ANY("rmm::*"),
     .packages = ANY("rmm", "librmm"), .arena_remedy = "rmm.reinitialize(pool_allocator=False)"},
    {"CuPy", INTEREST_PLUMBING, .functions = ANY("__pyx_*cupy*"),
     // zeros(), asarray() and their like say no more than the line that calls them.
     .files = ANY("/cupy/_creation/"),
     .packages = ANY("cupy", "cupy_backends"), .pool = &cupy_pool},
    // JAX has TensorFlow's functions, and both have XLA's.
    {"JAX", INTEREST_PLUMBING, .modules = ANY("xla_*"),
     .packages = ANY("jax", "jaxlib", "jax_plugins"), .files = ANY("/jax/_src/", "/jaxlib/", COMPILED_FILE),
     .pool = &jax_pool},
    {"TensorFlow", INTEREST_PLUMBING, .modules = ANY("libtensorflow*"), .functions = ANY("tensorflow::*"),
     .packages = ANY("tensorflow"), .pool = &tensorflow_pool,
     // Its Python only passes a call on. AutoGraph's copy of a function has lines that match no file of the user's.
     .files = ANY("/tensorflow/python/", "/tensorflow/dtensor/", "/__autograph_generated_file")},
    {NULL, INTEREST_PLUMBING, .files = ANY("/keras/src/utils/traceback_utils.py", "/keras/src/backend")},
    {"XLA", INTEREST_INSTALLED, .functions = ANY("xla::*")},

    {"PyTorch", INTEREST_PLUMBING,
     .modules = ANY("libtorch*", "libc10*"),
     .functions = ANY("c10::*", "at::*", "torch::*"),
     .packages = ANY("torch"),
     .lenders = ANY("libc10*"),
     // These only pass a call on.
     .files = ANY("/torch/nn/modules/module.py", "/torch/nn/modules/container.py", "/torch/_tensor.py",
                  "/torch/storage.py", "/torch/overrides.py", "/torch/_ops.py", "/torch/_jit_internal.py",
                  "/torch/_compile.py", "/torch/_dynamo/eval_frame.py", "/torch/_functorch/_aot_autograd/",
                  "/torch/utils/_", "/torch/amp/autocast_mode.py", "/torch/autograd/__init__.py",
                  "/torch/autograd/graph.py", "/torch/autograd/function.py", BACKWARD_FILE, OPERATOR_FILE),
     .ranges = ANY("Optimizer.*#*", "enumerate(DataLoader)#*", "enumerate(DataPipe)#*", "ProfilerStep#*",
                   "DataParallel.*", "DistributedDataParallel.*", "FullyShardedDataParallel.*", "FSDP::*",
                   "nccl:*", "gloo:*", "Torch-Compiled Region*", "TorchDynamo *", "## Call Compiled*",
                   "* (dynamo_timed)", "AOTDispatcher *", "Pregraph bytecode"),
     // The backward pass of a GPU runs on threads without Python frames. With no operator recorded, the node names it.
     .shown = ANY("torch::autograd::*Backward*::apply", "torch::autograd::AccumulateGrad::apply",
                  "torch::autograd::CopySlices::apply", "torch::autograd::CppNode::apply",
                  "torch::autograd::PyNode::apply", "torch::autograd::InputBuffer::add",
                  "torch::autograd::InputMetadata::reduce_grad", "torch::nn::*Impl::*", "torch::optim::*"),
     .last_resort = ANY("at::_ops::*::call", "torch::autograd::Engine::evaluate_function"),
     // When a cuDNN plan's workspace does not fit, it goes on to a plan that needs less or none.
     .optional = ANY("run_conv_plan", "try_plans", "try_configs", "generate_and_filter_plans",
                     "raw_cudnn_convolution"),
     .sizings = torch_sizings,
     // To print a tensor it selects among the few numbers that it will show.
     .unsized_file = "/torch/_tensor_str.py"},
    // What torch.compile generates.
    {"PyTorch", INTEREST_INSTALLED, .files = ANY("/torchinductor_", "/torch_compile_cache/", "<eval_with_key>")},

    {"Kokkos", INTEREST_RUNTIME, .modules = ANY("libkokkos*", "libtrilinos_kokkos*"),
     .functions = ANY("Kokkos::*"), .files = ANY("/Kokkos_")},
    // Thrust, CUB and libcu++, and AMD's ports.
    {NULL, INTEREST_RUNTIME,
     .functions = ANY("thrust::*", "cub::*", "cuda::std::*", "hipcub::*", "rocprim::*"),
     .files = ANY("/include/cccl/", "/include/thrust/", "/include/cub/"), .sizings = thrust_sizings,
     .ranges = ANY("thrust::*", "cub::*")},
    // OpenMP and its offload. The compiler puts what registers the device's code into the program.
    {NULL, INTEREST_RUNTIME,
     .modules = ANY("libomptarget*", "libLLVMOffload*", "libgomp[.-]*", "libomp[.-]*", "libiomp5*", "libnvomp*"),
     .functions = ANY(".omp_offloading.*", "__tgt_*", "__kmp*")},
    // CUDA and ROCm. CUDA's runtime is often linked into the program.
    {NULL, INTEREST_RUNTIME,
     .modules = ANY("libcuda.so*", "libcudart[.-]*", "libamdhip64[.-]*", "libhsa-runtime64[.-]*"),
     .functions = ANY("cuda[A-Z]*", "__cudart*", "libcudart_static_*", "cudart::*", "__cudaLaunch*", "__device_stub_*",
                      "__wrapper__device_stub_*"),
     .files = ANY("/cuda_runtime.h", "/include/crt/", ".cudafe1.stub.c", "/hip/hip_runtime_api.h")},
    // What runs tests and notebooks' cells, and our own package.
    {NULL, INTEREST_PLUMBING,
     .files = ANY("/_pytest/", "/pluggy/", "/pytest/__main__.py", "/bin/pytest", "/xdist/", "/execnet/",
                  "/IPython/core/", "/IPython/terminal/", "/ipykernel/", "/ipykernel_launcher.py", "/bin/ipython",
                  "/gpumemtrace/_annotations.py", "/gpumemtrace/_regions.py", "/gpumemtrace/_pytest_tracing.py")},
    // Python's standard library, and code without a file, as at the root of a process that it spawns.
    {NULL, INTEREST_RUNTIME,
     .files = ANY("/lib/python3", "/lib64/python3", "<frozen ", "<string>", "/Lib/multiprocessing/",
                  "/Lib/concurrent/", "/Lib/asyncio/", "/Lib/threading.py", "/Lib/runpy.py",
                  "/Lib/contextlib.py", "/Lib/copy.py")},
    // The interpreter.
    {NULL, INTEREST_PLUMBING, .modules = ANY("python", "python[23]*", "libpython[23]*", "libffi[.-]*", "_ctypes.*",
                                             "_asyncio.*")},
    // NumPy, which only passes an operator on to a GPU's array.
    {NULL, INTEREST_PLUMBING, .modules = ANY("_multiarray_umath.*")},
    // C and C++.
    {NULL, INTEREST_PLUMBING,
     .modules = ANY("libc.so*", "libc-[0-9]*", "ld-linux*", "libpthread[.-]*", "libstdc++[.-]*", "libc++[.-]*"),
     .functions = ANY("_start", "__libc_start*", "std::*", "__gnu_cxx::*"), .files = ANY("/include/c++/")},
    // The tracer.
    {NULL, INTEREST_PLUMBING, .modules = ANY("libgpumemtrace.so*"), .files = ANY("/gpumemtrace/annotate.h")},
};
// clang-format on

const size_t library_count = COUNT_OF(libraries);
