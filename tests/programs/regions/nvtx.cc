/* Every form of range, on the real NVTX headers. */
#include <cstdio>
#include <nvtx3/nvtx3.hpp>
#include <thread>

#include "hold.h"

namespace
{

struct solver {
    static constexpr const char *name = "solver";
};

void in_domains()
{
    nvtxDomainHandle_t first = nvtxDomainCreateA("first"), second = nvtxDomainCreateW(L"second");
    nvtx3::event_attributes message{};
    nvtxEventAttributes_t attributes = *message.get();
    attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    attributes.message.registered = nvtxDomainRegisterStringA(first, "registered");
    nvtxDomainRangePushEx(first, &attributes);
    attributes.message.registered = nvtxDomainRegisterStringW(second, L"registered wide");
    nvtxDomainRangePushEx(second, &attributes);
    hold(8);
    nvtxDomainRangePop(nvtxDomainCreateA("first"));
    hold(16);
    nvtxDomainMarkEx(second, &attributes);
    nvtxDomainRangePop(second);
}

void overlapping()
{
    nvtxRangeId_t early = nvtxRangeStartA("early"), late = nvtxRangeStartW(L"late");
    hold(32);
    std::thread([=] {
        nvtxRangeEnd(early);
        hold(64);
    }).join();
    hold(128);
    nvtxRangeEnd(late);
}

} // namespace

int main()
{
    std::printf("%d\n", nvtxRangePushA("narrow"));
    nvtxMarkA("too early");
    hold(1);
    nvtxRangePushW(L"wide \u00e9\u4e16\U0001f600");
    hold(2);
    nvtxMarkW(L"wide mark");
    nvtxRangePop();
    std::printf("%d\n", nvtxRangePop());
    nvtxRangePop();
    {
        nvtx3::scoped_range outer{"scoped"};
        nvtx3::scoped_range_in<solver> inner{L"in a domain"};
        hold(4);
    }
    in_domains();
    overlapping();
    hold(256);
}
