// A C++ library for a C host, as PyTorch is for Python. Each way to unwind must run the destructors.
#include <stdexcept>

#include "harm.h"

namespace
{
struct Holder {
    explicit Holder(size_t bytes) : size(bytes)
    {
        start_gpu();
        USE_GPU(size);
    }
    ~Holder()
    {
        USE_GPU(size + 1);
        say("destroyed %zu", size);
    }
    size_t size;
};

void *exit_thread(void *result)
{
    Holder holder(200);
    pthread_exit(result);
}

void *cancel_thread(void *)
{
    Holder holder(300);
    pthread_cancel(pthread_self());
    pthread_testcancel();
    return nullptr;
}

void *call_while_cancelled(void *finished)
{
    pthread_cancel(pthread_self());
    start_gpu();
    churn(100, 10000);
    *static_cast<bool *>(finished) = true;
    pthread_testcancel();
    return nullptr;
}

void *exit_inside_driver(void *)
{
    Holder holder(400);
    on_signal(SIGUSR1, [](int) { pthread_exit(nullptr); });
    churn(STUB_RAISES_SIGUSR1, STUB_RAISES_SIGUSR1);
    return nullptr;
}
} // namespace

extern "C" void throws()
{
    try {
        Holder holder(100);
        throw std::runtime_error("thrown");
    } catch (const std::exception &error) {
        say("caught %s", error.what());
    }
}

extern "C" void exits()
{
    int result;
    say("result kept %d", join(start_thread(exit_thread, &result)) == &result);
}

extern "C" void cancels()
{
    say("cancelled %d", join(start_thread(cancel_thread, nullptr)) == PTHREAD_CANCELED);
}

extern "C" void exits_inside_driver()
{
    join(start_thread(exit_inside_driver, nullptr));
}

extern "C" void calls_while_cancelled()
{
    bool finished = false;
    join(start_thread(call_while_cancelled, &finished));
    say("finished before the cancellation point %d", finished);
}
