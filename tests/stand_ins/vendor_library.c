/* Stands in for NVML with three boards, and for a CUPTI that the driver lets no ordinary user profile with.
 */
#include <signal.h>
#include <string.h>

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, LOST = 15, INSUFFICIENT_PRIVILEGES = 35 };

/* Any real GPU is taken for the first, which has no energy counter. */
static unsigned long long millijoules[] = {0, 1111, 2222};

int nvmlInit_v2(void) { return SUCCESS; }

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  if (strcmp(uuid, "GPU-lost") == 0) return LOST;
  if (strncmp(uuid, "GPU-", 4) != 0) return NOT_FOUND;
  *device = &millijoules[strcmp(uuid, "GPU-one") == 0 ? 1 : strcmp(uuid, "GPU-two") == 0 ? 2 : 0];
  return SUCCESS;
}

int nvmlDeviceGetTotalEnergyConsumption(const unsigned long long* device, unsigned long long* energy) {
  *energy = *device;
  return *device == 0 ? NOT_SUPPORTED : SUCCESS;
}

const char* nvmlErrorString(int result) { return result == LOST ? "GPU is lost" : "Unknown Error"; }

/* CUPTI 13.2 crashes like this on a machine without a driver. */
int cuptiProfilerHostGetSupportedChips(void* parameters) {
  (void)parameters;
  return raise(SIGSEGV);
}

int cuptiProfilerInitialize(void* parameters) {
  (void)parameters;
  return INSUFFICIENT_PRIVILEGES;
}
