// SPDX-License-Identifier: GPL-2.0
module example.com/my-shop

go 1.19
