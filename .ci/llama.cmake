# llama-cpp-python also builds llama.cpp's helpers for programs and for images, which Keywright never calls.
set(LLAMA_BUILD_COMMON OFF)
set(LLAVA_BUILD OFF CACHE BOOL "" FORCE)
