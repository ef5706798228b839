// Exports just enough to be taken for a host with JITLink, and links twice.

#include <dlfcn.h>
#include <stdio.h>

void __register_frame(void *);
void (*volatile Unused)(void *) = __register_frame;

void emit(void) __asm__(
    "_ZN4llvm3orc18ObjectLinkingLayer4emitESt10unique_ptrINS0_"
    "29MaterializationResponsibilityESt14default_deleteIS3_EES2_INS_"
    "12MemoryBufferES4_IS7_EE");
void emit(void) { puts("ran on"); }

void (*volatile VTable[])(void) __asm__(
    "_ZTVN4llvm3orc18ObjectLinkingLayerE") = {emit};

#ifdef MAJOR
void LLVMGetVersion(unsigned *Major, unsigned *Minor, unsigned *Patch) {
  *Major = MAJOR;
}
#endif

#ifdef SLOTS
void (*volatile Context[2 + SLOTS])(void) __asm__(
    "_ZTVN4llvm3orc21LinkGraphLinkingLayer10JITLinkCtxE") = {
    [2 ... 1 + SLOTS] = emit};
#endif

int main(int Count, char **Arguments) {
#ifdef SLOTS
  for (int I = 2; I < 2 + SLOTS; ++I)
    if (Context[I] != emit)
      return 1;
#endif
  if (Count > 1)
    return 0;
  VTable[0]();
  VTable[0]();
  return dlerror() != NULL;
}
