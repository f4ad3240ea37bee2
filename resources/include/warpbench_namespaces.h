// For `using namespace`, where the library itself is left out.
#pragma once
namespace cooperative_groups {}
namespace nvcuda::wmma {}
namespace cub {}
namespace thrust {}
namespace at {}
namespace torch {}
