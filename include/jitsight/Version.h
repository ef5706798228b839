//===- Version.h - The release ----------------------------------*- C++ -*-===//

#ifndef JITSIGHT_VERSION_H
#define JITSIGHT_VERSION_H

#include "jitsight/Export.h"

#define JITSIGHT_VERSION_MAJOR 0
#define JITSIGHT_VERSION_MINOR 3
#define JITSIGHT_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

/// "<major>.<minor>.<patch>" of the library that runs, which may be later than
/// that of the headers.
JITSIGHT_API const char *jitsight_version(void);

#ifdef __cplusplus
}
#endif

#endif // JITSIGHT_VERSION_H
