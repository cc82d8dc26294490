#pragma once

#include <string>

namespace stallscope::test {

/// Hosts a and b have two adapters each, on leaf-9 and leaf-10. One more adapter has no host's name, and is
/// listed from its own end only. leaf-9 has two cables to the spine, and leaf-10 one at half the speed.
inline const std::string smallIbnetdiscover = R"ib(#
# Topology file: generated on Mon Jan  5 10:00:00 2026
#
vendid=0x2c9
switchguid=0x10(10)
Switch	41 "S-10"		# "MF0;leaf-10:MQM8700/U1" enhanced port 0 lid 1 lmc 0
[1]	"H-a1"[1](a1) 		# "a mlx5_1" lid 11 4xHDR
[2]	"H-b1"[1](b1) 		# "b mlx5_1" lid 12 4xHDR
[40]	"S-20"[3]		# "spine <1>" lid 3 2xHDR
[41]	"H-ff"[1](ff) 		# "Mellanox Technologies Aggregation Node" lid 19 4xHDR

Switch	41 "S-09"		# "MF0;leaf-9:MQM8700/U1" enhanced port 0 lid 2 lmc 0
[1][ext 7]	"H-a0"[1](a0) 		# "a mlx5_0" lid 13 4xHDR
[2]	"H-b0"[1](b0) 		# "b mlx5_0" lid 14 4xHDR s=4 w=2 v=4
[39]	"S-20"[1]		# "spine <1>" lid 3 4xHDR
[40]	"S-20"[2]		# "spine <1>" lid 3 4xHDR

Switch	41 "S-20"		# "spine <1>" base port 0 lid 3 lmc 0
[1]	"S-09"[39]		# "MF0;leaf-9:MQM8700/U1" lid 2 4xHDR
[2]	"S-09"[40]		# "MF0;leaf-9:MQM8700/U1" lid 2 4xHDR
[3]	"S-10"[40]		# "MF0;leaf-10:MQM8700/U1" lid 1 2xHDR

Ca	1 "H-ff"		# "Mellanox Technologies Aggregation Node"
[1](ff) 	"S-10"[41]		# lid 19 lmc 0 "MF0;leaf-10:MQM8700/U1" lid 1 4xHDR
Ca	1 "H-b1"		# "b mlx5_1"
[1](b1) 	"S-10"[2]		# lid 12 lmc 0 "MF0;leaf-10:MQM8700/U1" lid 1 4xHDR
Ca	1 "H-c0"		# "MT4123 ConnectX6 Mellanox Technologies"
[1](c0) 	"S-10"[3]		# lid 15 lmc 0 "MF0;leaf-10:MQM8700/U1" lid 1 4xEDR
Ca	1 "H-a1"		# "a mlx5_1"
[1](a1) 	"S-10"[1]		# lid 11 lmc 0 "MF0;leaf-10:MQM8700/U1" lid 1 4xHDR
Ca	1 "H-a0"		# "a mlx5_0"
[1](a0) 	"S-09"[1]		# lid 13 lmc 0 "MF0;leaf-9:MQM8700/U1" lid 2 4xHDR
Ca	1 "H-b0"		# "b mlx5_0"
[1](b0) 	"S-09"[2]		# lid 14 lmc 0 "MF0;leaf-9:MQM8700/U1" lid 2 4xHDR
)ib";

} // namespace stallscope::test
