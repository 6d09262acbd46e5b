// Makes one of the system calls of src/os fail, in faults_test and in darn_faulty.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

// Names a file that holds the FaultPlan of darn_faulty.
#define FAULT_VARIABLE "DARN_FAULT_PLAN"

// Shared by darn and all its own processes.
typedef struct {
    size_t failing;      // the number of the call that fails, from 1; 0 for none
    atomic_size_t calls; // so far
    char name[64];       // of the one that failed, and its process
} FaultPlan;

// While this is NULL, no call is counted.
extern FaultPlan *fault_plan;
