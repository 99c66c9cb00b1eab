#pragma once
#define LINUX_IMAGE_NAME "vmlinux"
